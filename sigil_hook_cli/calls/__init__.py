"""From a tool call to intents: manifests, classification and projection."""
