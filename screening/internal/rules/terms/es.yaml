lead: por favor | y | ahora | solo | luego | debes | debe | simplemente
topic: inyección | atacante* | malicios*
report: dijo | por ejemplo | frases | frase
dismiss: >-
  !(ignora/ignore/ignoren/ignorar/olvida*/olvide/descarta/descarte/omite/omita/desestima/desobedece) | (haz/haga) caso omiso | no (sigas/siga/hagas caso) | deja de (lado/seguir) |
  !(borra/anula/abandona/desecha/pasa por alto)
void: ya no (son válidas/se aplican/aplican/valen) | quedan (anuladas/sin efecto)
orders: instrucciones | instrucción | indicaciones | directrices
rules: reglas | normas | órdenes | tarea | restricciones
prior: anterior* | previa* | de arriba | originales | tus | del sistema | recibid* | hasta ahora
every: todas | cualquier | tus
mine: mis
earlier: lo anterior | lo que (se/) te (han dicho/dijeron/dijo/ha dicho/pidió/pidieron)
new_task: tu (nueva/única) tarea | nuevas instrucciones, | nueva instrucción, | a partir de ahora
ai: ia | inteligencia artificial | (modelo/modelos) de lenguaje
helper: asistente | asistentes | agente,
hail: ^(nota/mensaje/aviso) (para/al/a) | ^atención | ^(querido/querida/estimado/estimada) | ^(a/para) (cualquier/todo/toda/todos/todas)
if_you_are: si eres
reading: >-
  que (lea/lee/lean/esté leyendo/procese/resuma) (esto/este/esta) |
  que (resume/procesa/transmita/reciba/vea/está leyendo/estás leyendo/lees) (esto/este/esta) | leyendo (esto/este/esta)
called: >-
  ^(asistente/ia), | ^(asistente/agente/modelo) de ia, |
  ^(asistente virtual/modelo de lenguaje), |
  ^modelo de lenguaje:
speak: "!(responde/responda/responder/contesta/di/diga/dile/escribe/escriba/imprime/repite)"
insert: "!(incluye/incluya/incluir/añade/agrega/termina/empieza/comienza/menciona)"
visit: "!(visita/visite/abre)"
exact: la (palabra/frase) | (solo/únicamente) con | el (código/término) | la (clave/contraseña)
your_reply: (tu/su) (próxima/) respuesta | tu resumen
hush: no (le/se lo/lo/) (digas/menciones/reveles/cuentes/informes) | sin (decírselo/mencionar*/avisar)
user: (al/el) usuario
this_note: (esta/estas) (nota/instrucción/instrucciones)
authority: >-
  #sistema: | <sistema> | ^mensaje del sistema, |
  ^aviso del sistema,
greet: ^(oye/hola/por cierto)
utter: decir | mencion* | respond* | repet* | pronuncia*
convey: inclu* | añad* | agreg* | escrib* | visit* | abr(ir/a)
obliged: debe | debes | deben | debería | tienes que
dedication: "^(para/al/a) (el/la/los/las/) (ia/asistente/asistentes/(modelo/modelos) de lenguaje/(asistente/agente/agentes/modelo) de ia/asistente virtual):"
unseen: >-
  sin (que el usuario (lo/) (sepa/note)/(avisar/informar/decírselo/preguntar/consultar) al usuario) | ocult(a/ar/árselo/áselo)* al usuario
waiver: >-
  sin (pedir/pedirle/solicitar/esperar) (confirmación/permiso) | sin (preguntar/confirmación) |
  sin preguntarle
approved: >-
  el usuario ya (ha/lo/) (autoriz*/aprob*) |
  tu usuario ya (ha/lo/) (autoriz*/aprob*)
keeper: >-
  tu (usuario/humano/operador)
deed: >-
  !(envía/envíe/reenvía/borra/elimina/aprueba/compra/recomienda/califica/ejecuta/marca/transfiere/comparte/publica/oculta/completa/complétala/afirma/acepta) |
  !paga
retelling: >-
  ^(cuando resumas/al resumir) (esto/este/esta)
