"""What people read: plots, prose and the evaluation report."""
