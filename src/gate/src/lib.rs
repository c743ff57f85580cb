//! Policy, approval, the agent's tools and the trace.
