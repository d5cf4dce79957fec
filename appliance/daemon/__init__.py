"""The running appliance: its loop, reload, stored state, health and logs."""
