"""The source map: its document, its rules, the steps that edit it and the questions that it raises."""
