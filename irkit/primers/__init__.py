"""The predictions and exercises of the lessons that are not about one bug: a file a lesson."""
