service: web
