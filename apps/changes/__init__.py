"""The change desk: people's answers about a change, the workers' measurements, and the approval packets."""
