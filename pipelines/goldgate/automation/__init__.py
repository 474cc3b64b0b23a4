"""Jobs, schedules and sensors. Each module has `definitions(policy) -> dg.Definitions`."""
