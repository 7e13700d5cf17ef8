"""US SSNs, EINs, dates of birth and card numbers in text."""
