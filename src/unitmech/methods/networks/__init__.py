"""One network a task, trained on the stack trainer."""
