"""Training the model that finds areas: spalls, rust, leaks and the kinds of a user's own."""
