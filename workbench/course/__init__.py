"""Lessons: prose, a flow, and the controls and views of each section."""

from workbench.course.lesson import Lesson, Section, ViewSpec, find_lesson, lesson_names, read_lesson

__all__ = ["Lesson", "Section", "ViewSpec", "find_lesson", "lesson_names", "read_lesson"]
