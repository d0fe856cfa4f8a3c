"""The forms for a job's details, and for the report that is made from them."""
