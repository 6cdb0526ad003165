"""What a person says, made into an event."""
