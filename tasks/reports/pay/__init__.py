"""What has been earned, owed, promised and paid. Amounts are in micros until shown."""
