"""What the engineer says of a job: for whom, by whom, each photo's place, the repairs and the conclusions."""
