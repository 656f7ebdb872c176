"""What is asked: problems from a task, named by a surface, worded by a prompt."""
