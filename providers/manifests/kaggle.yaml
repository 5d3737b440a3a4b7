version: 1
id: kaggle
name: Kaggle dataset search
kind: search
url: https://www.kaggle.com/datasets?search={query}
# A result also links to its /discussion and /kernels.
conversation: '^/datasets/[^/?#]+/[^/?#]+/?([?#]|$)'
answer_request: [/api/i/datasets.DatasetService/SearchDatasets]
min_interval: 3s
stealth: true
hosts:
  pages: [kaggle.com]
  resources: [kaggle.io, kaggleusercontent.com, storage.googleapis.com]
signin_paths: [/account/login]
capabilities: {search: true}
selectors:
  result: ['a[href^="/datasets/"]']
