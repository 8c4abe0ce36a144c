from hypothesis import settings

# Seeded, so that a run on one machine is a run on all.
settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")
