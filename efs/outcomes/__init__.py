"""What is predicted. Each kind gives its own strata, loss, residuals, measure and words."""

from efs.outcomes.classes import Classes
from efs.outcomes.survival import Survival
from efs.outcomes.values import Values

Outcome = Classes | Values | Survival
