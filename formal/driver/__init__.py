"""CBMC proves both C drivers memory safe and terminating, whatever the device answers."""
