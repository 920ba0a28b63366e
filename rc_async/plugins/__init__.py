"""A user's own controller and estimator, adapted to the predictive agent."""
