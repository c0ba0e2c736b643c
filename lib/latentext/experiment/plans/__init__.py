"""What each experiment makes: its steps, their files, and what each file depends on."""
