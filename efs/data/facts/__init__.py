"""What is known about the samples: typing a column, roles, the outcome, joining a sheet."""
