"""Submissions, approvals and the gate."""
