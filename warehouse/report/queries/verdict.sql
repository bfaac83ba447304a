from verdicts where setting = $setting
