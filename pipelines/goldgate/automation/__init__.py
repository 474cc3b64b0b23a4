"""Jobs, schedules and sensors. Each module has `definitions(scope) -> dg.Definitions`."""
