"""The few forms that every trained model reduces to, so that it predicts without the library that trained it."""
