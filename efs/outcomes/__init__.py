"""What is predicted. Each kind gives its own strata, loss, residuals, measure and words."""

from efs.outcomes.classes import Classes

Outcome = Classes  # with a second kind it is a union, and mypy lists whatever presumes classes
