- id: squiggle
  name: squiggle check
  description: Lists the type and lint errors that a commit introduces anywhere in the project. Needs squiggle on PATH.
  entry: squiggle check
  language: system
  pass_filenames: false
  always_run: true
