"""New samples: matching them to a study, predicting them, and scoring the panel there."""
