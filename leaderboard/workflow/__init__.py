"""What happens to entries and boards: publishing, changing the judge, releasing claims."""
