"""What a model may know about its own app: nothing here touches the hidden tests."""
