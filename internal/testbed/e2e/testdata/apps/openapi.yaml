openapi: 3.0.3
info:
  title: Library
  version: 1.2.0
  description: Books, readers and loans of a small lending library.
  license: {name: MIT, url: /licence}
servers: [{url: /api}]
tags:
  - {name: books, description: The catalogue}
  - {name: readers, description: Who may borrow}
  - {name: loans, description: What is out}
paths:
  /books:
    get:
      tags: [books]
      summary: List books
      responses: {200: {description: All books}}
    post:
      tags: [books]
      summary: Add a book
      security: [{key: []}]
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Book'}}}}
      responses: {201: {description: Added}}
  /books/{id}:
    parameters: [{name: id, in: path, required: true, description: Number of the book, schema: {type: integer}}]
    get:
      tags: [books]
      summary: Find a book
      responses:
        200: {description: The book, content: {application/json: {schema: {$ref: '#/components/schemas/Book'}}}}
        404: {description: No such book}
    put:
      tags: [books]
      summary: Change a book
      security: [{key: []}]
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Book'}}}}
      responses: {200: {description: Changed}}
    delete:
      tags: [books]
      summary: Remove a book
      security: [{key: []}]
      responses: {204: {description: Removed}}
  /readers:
    get:
      tags: [readers]
      summary: List readers
      responses: {200: {description: All readers}}
    post:
      tags: [readers]
      summary: Add a reader
      security: [{key: []}]
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Reader'}}}}
      responses: {201: {description: Added}}
  /readers/{id}:
    parameters: [{name: id, in: path, required: true, description: Number of the reader, schema: {type: integer}}]
    get:
      tags: [readers]
      summary: Find a reader
      responses:
        200: {description: The reader, content: {application/json: {schema: {$ref: '#/components/schemas/Reader'}}}}
        404: {description: No such reader}
    put:
      tags: [readers]
      summary: Change a reader
      security: [{key: []}]
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Reader'}}}}
      responses: {200: {description: Changed}}
    delete:
      tags: [readers]
      summary: Remove a reader
      security: [{key: []}]
      responses: {204: {description: Removed}}
  /loans:
    get:
      tags: [loans]
      summary: List loans
      responses: {200: {description: All loans}}
    post:
      tags: [loans]
      summary: Add a loan
      security: [{key: []}]
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Loan'}}}}
      responses: {201: {description: Added}}
  /loans/{id}:
    parameters: [{name: id, in: path, required: true, description: Number of the loan, schema: {type: integer}}]
    get:
      tags: [loans]
      summary: Find a loan
      responses:
        200: {description: The loan, content: {application/json: {schema: {$ref: '#/components/schemas/Loan'}}}}
        404: {description: No such loan}
    put:
      tags: [loans]
      summary: Change a loan
      security: [{key: []}]
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Loan'}}}}
      responses: {200: {description: Changed}}
    delete:
      tags: [loans]
      summary: Remove a loan
      security: [{key: []}]
      responses: {204: {description: Removed}}
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Key}
  schemas:
    Book: {type: object, properties: {id: {type: integer}, title: {type: string}, shelf: {type: string, enum: [north, south]}}}
    Reader: {type: object, properties: {id: {type: integer}, card: {type: string}}}
    Loan: {type: object, properties: {book: {type: integer}, reader: {type: integer}, due: {type: string, format: date}}}
