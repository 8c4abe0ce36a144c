- id: sigil-manifest
  name: The table of governed tools matches the manifest
  entry: sigil-hook manifest --check
  args: [README.md]
  language: python
  pass_filenames: false
  always_run: true
