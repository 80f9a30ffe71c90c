"""The command line. Commands import what they need as they run, which keeps start-up short."""
