"""The discriminants as scikit-learn classifiers."""
