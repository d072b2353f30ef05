"""The rule editor, which the Grammar and Parse pages share: its document, actions, views and components."""
