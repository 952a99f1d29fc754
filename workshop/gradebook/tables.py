"""What we add to nbgrader's database. It ignores a table that it doesn't know."""

import sqlalchemy as sql
from nbgrader import api

FORMAT = 2
RESULTS = sql.Table(
    "workshop_result",
    sql.MetaData(),
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("student", sql.String(128), primary_key=True),
    sql.Column("format", sql.Integer, nullable=False),
    sql.Column("result", sql.Text, nullable=False),
)
# Without these, finding one student's grades reads everyone's.
INDEXES = [
    sql.Index("workshop_grade", api.Grade.__table__.c.notebook_id),
    sql.Index("workshop_comment", api.Comment.__table__.c.notebook_id),
    sql.Index("workshop_notebook", api.SubmittedNotebook.__table__.c.assignment_id),
]
