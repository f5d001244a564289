- id: boardcache-check
  name: boardcache check
  description: Refuses a commit that adds an error of SpexCode's lint. The boardcache command has to be installed.
  entry: boardcache check --staged --message-file
  language: system
  stages: [commit-msg]
  always_run: true
  verbose: true
