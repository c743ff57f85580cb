//! Drives a turn of the agent.
