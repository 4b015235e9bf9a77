"""The change desk: what people say about a change, what workers measure, and the packets issued from both."""
