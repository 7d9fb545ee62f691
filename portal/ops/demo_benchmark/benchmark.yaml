# Optional settings that stand beside claims/. Everything in this folder is invented.
name: Pedalport (demo)
description: >-
  An invented benchmark that shows how the portal works. Pedalport is an imaginary bike-share
  scheme; its twelve claims are things that a new analyst must know before trusting its data.
  The systems, their books and their costs are made up too. The offline judge scores them for real.
brief: >-
  You are joining Pedalport's data team. From its repository, warehouse and logs, write a handbook
  in Markdown for the next analyst: what the numbers on rides, fleet and billing really mean, and
  where they mislead. Cite the files, tables and commits that you relied on. Run your system three
  times and submit one book for each run.
licence: CC0-1.0
runs: 3
strata: [narration, history, area]
strata_descriptions:
  narration:
    description: Whether anyone wrote the fact down.
    groups:
      narrated: A document or a comment states it.
      excavated: It must be worked out from the code or the data.
  history:
    description: What a system must read to find the fact.
    groups:
      current: Today's code and data are enough.
      history: It needs past commits or queries.
      logs: It needs the logs of the running system.
  area: The part of Pedalport that the claim is about.
