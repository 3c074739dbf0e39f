from app.answers.writing.answer import write_answer

__all__ = ["write_answer"]
