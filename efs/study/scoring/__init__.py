"""From held-out outputs to an estimate, its interval, a test's figures and a p-value."""
