"""What tests and benchmarks share: real servers, the service, a scripted model, and checks of results."""
