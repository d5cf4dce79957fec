"""What lets the daemon run unattended: queues, stored state, logs and systemd."""
