"""Made-up retail tables with known faults, for the demo and the pilot. Nobody in them is real."""
