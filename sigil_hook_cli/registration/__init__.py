"""What the hosts' installers are built from: settings files, the script, and the bridge."""
