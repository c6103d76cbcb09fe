"""Each feature judged alone, on all samples. No estimate depends on this."""
