const domNode = document.getElementById("reference");

SwaggerUIBundle({
  domNode,
  url: domNode.dataset.document,
  validatorUrl: null, // It would otherwise send the document's address to swagger.io.
  deepLinking: true,
  defaultModelsExpandDepth: -1,
  // With this, whoever is signed in can try a call without a token.
  requestInterceptor(request) {
    if (!request.headers.Authorization) request.headers["X-CSRFToken"] = domNode.dataset.csrf;
    return request;
  },
});
