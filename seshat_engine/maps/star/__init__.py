"""The gold star: where each silver column goes, what the dependencies propose, and what to do about fan-out."""
