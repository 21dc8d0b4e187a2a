"""From a corpus to its suspects with scikit-learn and cleanlab: `python cleanlab_peer.py FILE TOP` prints JSON."""

import json
import sys

import pandas as pd
from cleanlab.rank import get_label_quality_scores
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

corpus = pd.read_csv(sys.argv[1], keep_default_na=False)
chinese = corpus["text"].str.contains("[\u4e00-\u9fff]").mean() > 0.5
vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(1, 2)) if chinese else TfidfVectorizer()
labels, features = pd.factorize(corpus["label"])[0], vectorizer.fit_transform(corpus["text"])
chances = cross_val_predict(LogisticRegression(C=10, max_iter=1000), features, labels, cv=5, method="predict_proba")
worst = get_label_quality_scores(labels, chances).argsort()[: int(sys.argv[2])]
print(json.dumps({"suspects": [{"id": str(name)} for name in corpus["id"][worst]]}))
