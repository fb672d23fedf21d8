service: db
