"""The one reader of trace content. No other package knows how a tracer shapes a message."""
