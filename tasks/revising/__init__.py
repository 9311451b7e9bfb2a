"""What a worker does after answering: looking back, correcting, and leaving notes."""
